-- A mixed load for timing: insertion, indexing, joins, grouping, sorting, updates and text.
PRAGMA cache_size = -100000;
PRAGMA temp_store = MEMORY;

CREATE TABLE sensor(id INTEGER PRIMARY KEY, name TEXT, site INTEGER);
CREATE TABLE reading(id INTEGER PRIMARY KEY, sensor INTEGER, at INTEGER, value REAL, note TEXT);

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
INSERT INTO sensor SELECT i, printf('sensor-%05d', i * 7919 % 10007), i % 37 FROM n;

WITH RECURSIVE n(i, seed) AS (
  SELECT 1, 1 UNION ALL SELECT i + 1, (seed * 1103515245 + 12345) % 2147483648 FROM n WHERE i < 150000
)
INSERT INTO reading
SELECT i, seed / 256 % 2000 + 1, seed / 1024 % 86400, seed % 10000 / 8.0, printf('%x', seed) FROM n;

CREATE INDEX by_sensor ON reading(sensor, at);
CREATE INDEX by_note ON reading(note);

SELECT site, count(*), max(value) FROM sensor JOIN reading ON reading.sensor = sensor.id
GROUP BY site ORDER BY 2 DESC, 1 LIMIT 3;

SELECT count(*) FROM reading AS a JOIN reading AS b
ON a.sensor = b.sensor AND b.at BETWEEN a.at + 1 AND a.at + 600 WHERE a.value < b.value;

SELECT count(DISTINCT substr(note, 2, 4)) FROM reading WHERE note LIKE '%a%';

SELECT max(running) FROM (SELECT sum(value) OVER (PARTITION BY sensor ORDER BY at) AS running FROM reading);

UPDATE reading SET note = upper(note), value = value + 1 WHERE at % 5 = 0;
DELETE FROM reading WHERE id % 7 = 0;
SELECT count(*), sum(value) FROM reading;
