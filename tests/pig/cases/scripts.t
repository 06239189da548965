M = LOAD 'marks.csv' USING PigStorage(',') AS (name:chararray, course:chararray, mark:int);

== parameters
%default course 'art'
%default course 'gym'
%declare least `echo $((30 + 35))`
%DECLARE label '${course}_$least'
-- $undefined in a comment is no parameter; nor is /* $this */
A = FILTER M BY course == '$course' /* ; */ AND mark > $least;
DUMP (FOREACH A GENERATE $0, '$label', '\$course; --');
> (John,art_65,$course; --)

== macros
IMPORT 'macros.pig';
IMPORT 'macros.pig';
DEFINE halves(G, limit = 80) RETURNS low, high {
  C = FOREACH $G GENERATE mark;
  SPLIT C INTO $low IF mark < $limit, $high OTHERWISE;
}
C = M;
A = frequent(C, name);
DESCRIBE A;
DUMP A;
l, h = halves(C, 90);
DUMP h;
DESCRIBE C;
> A: {name: chararray,n: long}
> (John,3)
> (90)
> C: {name: chararray,course: chararray,mark: int}

== an error in a macro names the call and the place
DEFINE wrong(A) RETURNS B { $B = FOREACH $A GENERATE nothing; };
X = wrong(M);
! line 4, column 1: in the macro wrong: line 3, column

== a macro that calls itself
DEFINE loop() RETURNS void { loop(); };
loop();
! macros are nested more than 32 deep

== an unrolled iteration plans in linear time
DEFINE twice(A) RETURNS B { $B = DISTINCT (UNION $A, $A); };
DEFINE eight(A) RETURNS B { x = twice($A); y = twice(x); $B = twice(y); };
DEFINE many(A) RETURNS B { p = eight($A); q = eight(p); $B = eight(q); };
A = many(M); A = many(A); A = many(A);
DUMP (FOREACH (GROUP A ALL) GENERATE COUNT_STAR($1));
> (6)

== commands and settings end with their line
set default_parallel 4
SET job.name 'my job';
set job.name
ls = limit M 1;
dump ls -- an alias may be named as a command is
describe
=> FOREACH @ GENERATE mark;
DUMP @;
sh echo "from the shell"
quit
DUMP M;
> job.name=my job
> (John,math,90)
> ls: {name: chararray,course: chararray,mark: int}
> (90)
> from the shell

== a folder's own folders are read, and its hidden files are not
DUMP (LOAD 'logs');
~ (1)
~ (2)
~ (3)

== tables
sql CREATE TABLE IF NOT EXISTS typed (id TINYINT, tags ARRAY<STRING>, at STRUCT<x:INT,day:DATE>, m MAP<STRING,ARRAY<INT>>, price DECIMAL(5,2)) STORED AS ORC;
sql CREATE TABLE IF NOT EXISTS marks (mark INT, name STRING, names ARRAY<STRING>) PARTITIONED BY (year INT, course STRING) STORED AS ORC;
sql TRUNCATE TABLE marks;
sql INSERT OVERWRITE TABLE typed SELECT 1, array('a', 'b'), named_struct('x', 2, 'day', DATE '2024-01-31'), map('k', array(3)), 1.5;
T = LOAD 'default.typed' USING org.apache.hive.hcatalog.pig.HCatLoader();
DESCRIBE T;
STORE T INTO 'typed' USING org.apache.hive.hcatalog.pig.HCatStorer();
DUMP T;
A = FOREACH (GROUP M BY course) GENERATE M.name AS names, group AS course, MAX(M.mark) AS mark;
STORE A INTO 'marks' USING HCatStorer('year=2024');
sql SELECT * FROM marks ORDER BY course;
DUMP (FILTER (LOAD 'marks' USING HCatLoader()) BY course == 'art' AND year == 2024);
> T: {id: int,tags: {innertuple: (innerfield: chararray)},at: (x: int,day: datetime),m: map[{innertuple: (innerfield: int)}],price: bigdecimal}
> (1,{(a),(b)},(2,2024-01-31T00:00:00.000Z),[k#{(3)}],1.50)
> (1,{(a),(b)},(2,2024-01-31T00:00:00.000Z),[k#{(3)}],1.50)
> 70	NULL	["John","Zoe"]	2024	art
> 50	NULL	[null]	2024	gym
> 90	NULL	["John","Mary","John"]	2024	math
> (70,,{(John),(Zoe)},2024,art)
