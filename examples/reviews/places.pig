-- Counts the reviews of each place, and keeps each review's list for Hive.
reviews = LOAD 'flat' AS (id:int, book:chararray, places:chararray);
mentions = FOREACH reviews GENERATE FLATTEN(TOKENIZE(places, ',')) AS place;
by_place = GROUP mentions BY place;
counts = FOREACH by_place GENERATE group AS place, COUNT(mentions) AS n;
ranked = ORDER counts BY n DESC, place;
STORE ranked INTO 'counts';

lists = FOREACH reviews GENERATE id, book, REPLACE(places, ',', '|') AS places;
STORE lists INTO 'lists';
