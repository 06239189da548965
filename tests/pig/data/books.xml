<all>
<book id="1"><title>Dune</title></book>
<book id="2"><title>Emma</title></book>
</all>
