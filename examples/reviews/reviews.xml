<?xml version="1.0" encoding="UTF-8"?>
<!-- The reviews of reviews.sql. -->
<reviews>
  <review id="1" posted="2024-01-06">
    <book>围城</book>
    <stars>4.5</stars>
    <places><place>上海</place><place>北京</place><place>Paris</place></places>
    <body>Sharp, funny, and sad by the end.</body>
  </review>
  <review id="2" posted="2024-01-19">
    <book>A Tale of Two Cities</book>
    <stars>4.0</stars>
    <places><place>London</place><place>Paris</place></places>
    <body>Slow start.
The last chapters repay it.</body>
  </review>
  <review id="3" posted="2024-02-29">
    <book>骆驼祥子</book>
    <stars>5.0</stars>
    <places><place>北京</place></places>
    <body>老北京的街道就在眼前。</body>
  </review>
  <review id="4" posted="2024-03-02">
    <book>Around the World in Eighty Days</book>
    <stars>3.5</stars>
    <places><place>London</place><place>Hong Kong</place><place>上海</place><place>New York</place></places>
    <body>Timetables &amp; "fog": more fun than it sounds.</body>
  </review>
  <review id="5" posted="2024-03-17">
    <book>The Great Gatsby</book>
    <places><place>New York</place></places>
  </review>
  <review id="6" posted="2024-04-01">
    <book>Les Misérables</book>
    <stars>4.5</stars>
    <places><place>Paris</place></places>
    <body>Skip the sewers, keep the rest.</body>
  </review>
</reviews>
