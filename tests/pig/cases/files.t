M = LOAD 'marks.csv' USING PigStorage(',') AS (name:chararray, course:chararray, mark:int);

== numbers are read as Pig reads them, past a byte order mark and CRLF
A = LOAD 'loose.txt' USING PigStorage(';') AS (a:int, b:int, c:long, d:boolean, e:datetime, missing);
DUMP A;
> (12,3,100,true,2024-02-29T22:30:00.000Z,)
> (,,5,,2024-01-01T00:00:00.000Z,)

== globs, lists and tags
DUMP (LOAD 'logs/{a,b}.log,logs/2024' USING PigStorage('\t', '-tagFile') AS (file, n:int));
~ (a.log,1)
~ (b.log,2)
~ (c.log,3)

== TextLoader keeps an empty line
DUMP (FOREACH (LOAD 'words.txt' USING TextLoader() AS (line:chararray)) GENERATE SIZE(line));
> (32)
> (0)
> (8)

== XML
B = LOAD 'books.xml' USING org.apache.pig.piggybank.storage.XMLLoader('book') AS (x:chararray);
DUMP (FOREACH B GENERATE XPath(x, 'book/@id'), REGEX_EXTRACT(x, '<title>(.*)</title>', 1));
> (1,Dune)
> (2,Emma)

== an XML element becomes one line
R = LOAD 'reviews.xml' USING XMLLoader('review') AS (x:chararray);
DUMP (FOREACH R GENERATE REGEX_EXTRACT(x, '<text>(.*)</text>', 1));
STORE R INTO 'elements';
cat elements
> (long and winding)
> <review id="1">  <text>long and winding</text></review>

== CSV without a schema
A = LOAD 'sheet.csv' USING CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER');
DUMP (FOREACH A GENERATE $0, $1 IS NULL, $2 + 1, $200);
STORE A INTO 'bare' USING CSVExcelStorage(';');
cat bare
> (Smith, J,false,2,)
> (Lee,true,3,)
> Smith, J;"said ""hi""";1
> Lee;;2

== CSV with a header and line breaks
STORE (FOREACH (LIMIT M 1) GENERATE name AS Who, 'a\nb' AS note, (1, 2) AS pair) INTO 'titled'
  USING CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER');
cat titled
> Who,note,pair
> John,"a
> b","(1,2)"

== CSV with quotes
DEFINE Csv org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER');
A = LOAD 'sheet.csv' USING Csv AS (name:chararray, note:chararray, n:int);
DUMP (FOREACH A GENERATE name, note IS NULL, n + 1);
STORE A INTO 'sheet' USING CSVExcelStorage();
cat sheet
> (Smith, J,false,2)
> (Lee,true,3)
> "Smith, J","said ""hi""",1
> Lee,,2

== JSON, Parquet and ORC
P = LOAD 'people.json' USING JsonLoader('name:chararray, tags:{(t:chararray)}, n:int');
STORE P INTO 'p' USING ParquetStorer;
STORE (LOAD 'p' USING ParquetLoader('n:int, tags:{(t:chararray)}')) INTO 'o' USING OrcStorage();
STORE (LOAD 'o' USING OrcStorage() AS (tags:{(t:chararray)}, n:int)) INTO 'j' USING JsonStorage();
cat j
> {"tags":[{"t":"x"},{"t":"y"}],"n":1}
> {"tags":null,"n":null}

== what is stored loads again
G = ORDER (FOREACH (GROUP M BY course) GENERATE group, M.(name, mark), TOMAP('n', COUNT(M))) BY $0;
STORE G INTO 'out/g' USING PigStorage('|');
A = LOAD 'out/g' USING PigStorage('\\u007c') AS (c, b:{(name, mark:int)}, m:[long]);
STORE (FOREACH A GENERATE SUM(b.mark), m#'n') INTO 'out/sums.gz';
cat out/g/part-r-00000
DUMP (LOAD 'out/sums.gz/part-m-00000.gz');
cat out/g/_SUCCESS
> art|{(John,70),(Zoe,60)}|[n#2]
> gym|{(,50)}|[n#0]
> math|{(John,90),(Mary,85),(John,80)}|[n#3]
> (130,2)
> (50,0)
> (255,3)

== stores share one random choice
R = FOREACH (CROSS M, (LOAD 'students.txt' AS (n))) GENERATE RANDOM() AS r;
SPLIT R INTO a IF r < 0.5, b OTHERWISE;
STORE a INTO 'halves/a';
STORE b INTO 'halves/b';
STORE (FOREACH (GROUP R ALL) GENERATE FLATTEN(R)) INTO 'halves/all';
STORE (FILTER R BY r > 2) INTO 'halves/none';
DUMP (FOREACH (GROUP (DISTINCT (LOAD 'halves/*')) ALL) GENERATE COUNT($1));
DUMP (FOREACH (GROUP (LOAD 'halves/{a,b}') ALL) GENERATE COUNT($1));
> (36)
> (36)

== stores share a group, or a sort
G = GROUP M BY course;
STORE (FOREACH G GENERATE group, SUM(M.mark)) INTO 'shared/sums';
STORE (FOREACH G { o = ORDER M BY mark; l = LIMIT o 1; GENERATE FLATTEN(l.mark); }) INTO 'shared/least';
exec
O = FOREACH (ORDER M BY mark DESC) GENERATE mark;
STORE (LIMIT O 1) INTO 'shared/first';
STORE (FILTER O BY mark < 70) INTO 'shared/last';
DUMP (ORDER (LOAD 'shared/{sums,least}') BY $0);
cat shared/first shared/last
> (50)
> (60)
> (80)
> (art,130)
> (gym,50)
> (math,255)
> 90
> 60
> 50

== an existing output is refused
STORE M INTO 'twice';
exec
STORE M INTO 'twice';
! twice already exists

== rmf makes room
rmf again
STORE M INTO 'again';
rmf again
STORE (LIMIT M 1) INTO 'again' USING PigStorage('1');
cd again
cat part-*
fs -test -e _SUCCESS
> John1math190

== a line break would split a row
STORE (FOREACH M GENERATE 'a\nb') INTO 'broken';
! the row 'a\nb' holds a line break

== missing input
DUMP (LOAD 'nowhere');
! nowhere
