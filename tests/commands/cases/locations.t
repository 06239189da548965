# Model-labelled. URIs, relative paths, -fs, and names that look like syntax.
$ URI=$(fs -df | awk 'NR == 2 { print $1 }'); echo x > a; fs -put a hdfs://$D/a
$ fs -ls -C hdfs://$D $URI$D hdfs://localhost:${URI##*:}$D | sed -E 's/:[0-9]+/:PORT/; s|/conf/.*/|/|'
hdfs:///a
hdfs://127.0.0.1:PORT/a
hdfs://localhost:PORT/a
$ fs -ls foo://x/y
ls: No FileSystem for scheme "foo"
[1]
$ fs -fs $URI -cat $D/a; fs -fs file:/// -cat a
x
x
$ fs -cp $D/a file://$PWD/b; fs -cp file://$PWD/b $D/b; fs -cat $D/b
x
$ fs -mv $D/a file://$PWD/c
mv: `$D/a': Does not match target filesystem
[1]
$ export HADOOP_USER_NAME=rel; fs -mkdir -p d/e; fs -put a; fs -put a d/e; fs -ls -R -C; fs -ls -C ./d/../d ../rel/a; unset HADOOP_USER_NAME
a
d
d/e
d/e/a
d/e
a
$ fs -mkdir $D/odd; for name in 'k[1]' 'p%20q' 'h#1' 'c:d' '-x' 'q?'; do echo "$name" > "./$name"; fs -put "./$name" $D/odd; done
$ fs -cat "$D/odd/k\[1\]" "$D/odd/p%20q" "$D/odd/h#1" "$D/odd/c:d" "$D/odd/-x" "$D/odd/q\?"
k[1]
p%20q
h#1
c:d
-x
q?
$ echo spaced > 'a b'; fs -put a%20b $D/odd; fs -cat "$D/odd/a b"
spaced
$ fs -touchz $D/$'new\nline'; fs -ls -q -C "$D/new*"
$D/new?line
$ long=$(printf 'n%.0s' {1..255}); fs -put a $D/$long; fs -get $D/$long; cat $long
x
$ fs -ls -C "$D/{odd/-x,a}" "$D/*/c:d"
$D/a
$D/odd/-x
$D/odd/c:d
$ fs -D some.tuning=1 -cat $D/a
cat: the property some.tuning has no effect in Skep
x
$ fs -D dfs.blocksize=big -touchz $D/z
-D dfs.blocksize=big: expected a number from 1 to 9223372036854775807
[255]
$ fs -createSnapshot $D
createSnapshot: This command is not supported
[1]
$ HADOOP_USER_NAME=looks fs -ls; HADOOP_USER_NAME=puts fs -put a; fs -stat '%u %a' /user/looks /user/puts/a
looks 755
puts 644
