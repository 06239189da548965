-- UNIONTYPE as Hive 2.3.7 wrote it in four formats.
CREATE TABLE t (u UNIONTYPE<INT,ARRAY<STRING>>, d INT);
CREATE TABLE r LIKE t STORED AS RCFILE;
CREATE TABLE o LIKE t STORED AS ORC;
CREATE TABLE a LIKE t STORED AS AVRO;
LOAD DATA LOCAL INPATH '${hivevar:data}/../files/unions-hive/text' INTO TABLE t;
LOAD DATA LOCAL INPATH '${hivevar:data}/../files/unions-hive/rcfile' INTO TABLE r;
LOAD DATA LOCAL INPATH '${hivevar:data}/../files/unions-hive/orc' INTO TABLE o;
LOAD DATA LOCAL INPATH '${hivevar:data}/../files/unions-hive/avro' INTO TABLE a;
SELECT * FROM t WHERE d > 4 ORDER BY d;
SELECT * FROM r WHERE d > 4 ORDER BY d;
SELECT * FROM o WHERE d > 4 ORDER BY d;
SELECT * FROM a WHERE d > 4 ORDER BY d;
