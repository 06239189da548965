%default least 2
DEFINE frequent(rows, key) RETURNS counts {
  G = GROUP $rows BY $key;
  C = FOREACH G GENERATE group AS $key, COUNT_STAR($rows) AS n;
  $counts = FILTER C BY n >= $least;
};
