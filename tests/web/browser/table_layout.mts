import { sql, visit } from "./harness.mts";

sql(`SET hive.exec.dynamic.partition.mode=nonstrict;
  CREATE TABLE events (id INT, note STRING) PARTITIONED BY (day INT) CLUSTERED BY (id) INTO 4 BUCKETS;
  INSERT INTO events PARTITION (day)
  SELECT i, if(i = 0, space(2000000), 'x'), i DIV 4 FROM (SELECT posexplode(split(space(119), ' ')) AS (i, blank)) t`);

await visit(async (user) => {
  await user.open("Tables");
  await user.follow("events");
  await user.see(/Many small files: \d+ of \d+/);
  await user.see("of 30 partitions, day=0 holds 100%");
  await user.see("of 4 buckets");
  await user.region("Rows").getByText("120").waitFor();
  await user.region("Partitions").getByText("day=1", { exact: true }).waitFor();
  await user.page.getByRole("img", { name: "Size by Bucket" }).waitFor();
  await user.region("Sample rows").getByRole("table").waitFor();
  await user.look("layout");
});
