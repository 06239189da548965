-- Loads Pig's lists into an ARRAY column, and counts the reviews of each place.
CREATE TABLE settings (id INT, book STRING, places ARRAY<STRING>)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' COLLECTION ITEMS TERMINATED BY '|';
LOAD DATA INPATH 'lists' INTO TABLE settings;

SELECT place, count(*) AS n
FROM settings LATERAL VIEW explode(places) p AS place
GROUP BY place ORDER BY n DESC, place;
