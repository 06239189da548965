M = LOAD 'marks.csv' USING PigStorage(',') AS (name:chararray, course:chararray, mark:int);

== a misspelled field
A = FOREACH M
    GENERATE name, marks;
! line 4, column 20: there is no field marks in (name: chararray,course: chararray,mark: int); did you mean mark?

== a misspelled alias
DUMP m;
! line 3, column 6: undefined alias m

== a syntax error stops the script before anything runs
DUMP M;
A = FILTER M BY mark = 1;
! line 4, column 22: a comparison is written ==

== a missing semicolon
A = LIMIT M 1
DUMP A;
! line 4, column 1: expected ';' but found 'DUMP'

== an unclosed string
A = FILTER M BY name == 'x;
! line 3, column 25: this ' is never closed

== a single backslash in a pattern
A = FILTER M BY name matches '\d';
! \d is not an escape; in a pattern, write \\d

== an undefined parameter
DUMP M;
A = LIMIT M $n;
! line 4, column 13: the parameter n is undefined

== types
A = FILTER M BY name > 1;
! line 3, column 22: chararray and int do not go together

== a position past the schema
A = FOREACH M GENERATE $3;
! there is no $3 in the schema

== an ambiguous name
N = M;
A = FOREACH (JOIN M BY name, N BY name) GENERATE mark;
! mark is ambiguous: it may be M::mark ($2) or N::mark ($5)

== a join with itself
A = JOIN M BY name, M BY name;
! M is given twice

== an aggregate without GROUP
A = FOREACH M GENERATE SUM(mark);
! argument 1 of SUM: expected a bag, such as GROUP makes, not int

== functions have a case
A = FOREACH (GROUP M ALL) GENERATE count(M);
! unknown function count; did you mean COUNT?

== Java
REGISTER myudfs.jar;
! myudfs.jar is Java

== a Java function
A = FOREACH M GENERATE datafu.pig.stats.Median(mark);
! the function datafu.pig.stats.Median is not supported

== Python
REGISTER 'udfs.py' USING jython AS udfs;
! functions in jython are not supported

== another loader
A = LOAD 'hbase://t' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('cf:a');
! is not supported

== another storer
STORE M INTO 'o' USING BinStorage();
! line 3, column 24: BinStorage is not supported

== ILLUSTRATE
ILLUSTRATE M;
! ILLUSTRATE is not supported
