# Other people's clients, which ./dev ecosystem drives. PySpark's jars hold the Hadoop client and beeline too.
channels: [conda-forge]
dependencies:
  - python=3.11
  - openjdk=17
  - pyspark=4.1.2
  - pyhive
  - impyla
  - python-hdfs
  - fsspec
  - requests
  - pytest
