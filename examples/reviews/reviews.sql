-- Made-up reviews, for MariaDB or MySQL. `places` lists where each book is set.
SET NAMES utf8mb4;
CREATE TABLE reviews (
  id INT PRIMARY KEY, book VARCHAR(200), stars DECIMAL(2,1), posted DATE, places VARCHAR(200), body TEXT
) CHARACTER SET utf8mb4;
INSERT INTO reviews VALUES
  (1, '围城', 4.5, '2024-01-06', '上海,北京,Paris', 'Sharp, funny, and sad by the end.'),
  (2, 'A Tale of Two Cities', 4.0, '2024-01-19', 'London,Paris', 'Slow start.\nThe last chapters repay it.'),
  (3, '骆驼祥子', 5.0, '2024-02-29', '北京', '老北京的街道就在眼前。'),
  (4, 'Around the World in Eighty Days', 3.5, '2024-03-02', 'London,Hong Kong,上海,New York', 'Timetables & "fog": more fun than it sounds.'),
  (5, 'The Great Gatsby', NULL, '2024-03-17', 'New York', NULL),
  (6, 'Les Misérables', 4.5, '2024-04-01', 'Paris', 'Skip the sewers, keep the rest.');
