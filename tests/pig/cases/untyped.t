R = LOAD 'ragged.csv' USING PigStorage(',');
M = LOAD 'marks.csv' USING PigStorage(',');

== rows keep their own widths
DESCRIBE R;
DUMP R;
DUMP (FOREACH R GENERATE $2, $0, $200);
DUMP (FOREACH R GENERATE 'k', $1 ..);
> Schema for R unknown.
> (a,1)
> (b,2,x)
> (c)
> (,,)
> (,a,)
> (x,b,)
> (,c,)
> (,,)
> (k,1)
> (k,2,x)
> (k)
> (k,,)

== a bytearray takes the type of its use
A = FOREACH (FILTER M BY $2 > 85 AND $1 == 'math') GENERATE $2 + 1, $2 / 4, $2 / 4.0, $2 + $2, -$2, (long)$2, SIZE($0);
DESCRIBE A;
DUMP A;
> A: {int,int,double,double,double,long,long}
> (91,22,22.5,180.0,-90.0,90,4)

== sums of bytearrays are doubles
G = GROUP M BY $1;
DESCRIBE G;
DUMP (FOREACH G GENERATE group, SUM(M.$2), MAX($1.$2), COUNT(M));
DUMP (FILTER G BY group == 'gym');
~ G: {group: bytearray,M: {()}}
~ (math,255.0,90.0,3)
~ (art,130.0,70.0,2)
~ (gym,50.0,50.0,0)
~ (gym,{(,gym,50)})

== bytearrays sort as bytes
A = FOREACH (LIMIT M 2) GENERATE (bytearray)($2 == 90 ? 100 : 20);
DUMP (ORDER A BY $0);
DUMP (ORDER (DISTINCT (UNION R, R)) BY * DESC);
> (100)
> (20)
> (c)
> (b,2,x)
> (a,1)
> (,,)

== positions after a join depend on each row's width
Q = LOAD 'ragged.csv' USING PigStorage(',');
J = JOIN R BY $0, Q BY $0;
DUMP (FOREACH J GENERATE $2);
DUMP (RANK (FILTER R BY $0 == 'b'));
~ (a)
~ (x)
~ ()
~ (1,b,2,x)

== AS gives a flattened tuple its schema
L = LOAD 'ragged.csv' USING TextLoader;
A = FOREACH L GENERATE FLATTEN(STRSPLIT($0, ',')) AS (k:chararray, n:int);
B = FOREACH L GENERATE FLATTEN(STRSPLIT($0, ',', -1));
DESCRIBE A; DESCRIBE B;
DUMP A;
DUMP (FILTER B BY $1 == 2);
> A: {k: chararray,n: int}
> Schema for B unknown.
> (a,1)
> (b,2)
> (c,)
> (,)
> (b,2,x)

== nested values are parsed by their schema
N = LOAD 'nested.txt' AS (id:int, t:tuple(n:int, s:chararray), b:bag{e:(n:int, s:chararray)}, m:map[]);
DESCRIBE N;
DUMP N;
DUMP (FOREACH N GENERATE t.s, SUM(b.n), COUNT(b), m#'k', m#'n' + 1, m#'t'.$1, SIZE(m), KEYSET(m));
DUMP (FOREACH N GENERATE id, FLATTEN(b), FLATTEN(t));
DUMP (FOREACH (LIMIT N 2) GENERATE FLATTEN(m));
> N: {id: int,t: (n: int,s: chararray),b: {e: (n: int,s: chararray)},m: map[]}
> (1,(3,x),{(1,a),(2,b)},[k#v,n#7,t#(5,6)])
> (2,(,y),{},[])
> (3,,,)
> (4,,,)
> (x,3,2,v,8,6,3,{(k),(n),(t)})
> (y,,0,,,,0,{})
> (,,,,,,,)
> (,,,,,,,)
> (1,1,a,3,x)
> (1,2,b,3,x)
> (3,,,,)
> (4,,,,)
> (k,v)
> (n,7)
> (t,(5,6))

== casts of nested values
N = LIMIT (LOAD 'nested.txt') 1;
DUMP (FOREACH N GENERATE (tuple(double, chararray))$1, (bag{tuple(long)})$2, (map[int])$3, (map[int])((map[])$3));
> ((3.0,x),{(1),(2)},[k#,n#7,t#],[k#,n#7,t#])
