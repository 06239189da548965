<all>
<review
id="1">
  <text>long and
winding</text>
</review>
</all>
