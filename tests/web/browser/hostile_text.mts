import assert from "node:assert/strict";
import { skep, sql, visit } from "./harness.mts";

// A name cannot hold a slash.
const name = `<script>alert(1)<\\script><img src=x onerror=alert(2)>"'%2F#?&.html`;
const markup = "<script>alert(3)</script><img src=x onerror=alert(4)>";

await visit(async (user) => {
  const { page } = user;
  const assertInert = async () => assert.equal(await page.locator("body :is(script, img[src=x])").count(), 0);
  await user.open("Files");
  await user.upload(name, markup);
  await assertInert();
  await user.follow(name);
  await user.see(markup);
  await assertInert();
  assert.equal(await user.download("Download"), markup);

  await user.click("Rename");
  await user.answer("Rename", `${name}2`);
  await page.getByRole("heading", { name: `${name}2` }).waitFor();
  await user.click("Delete");
  await user.see(`Moved ${name}2 to the trash`);
  await assertInert();
  await user.follow("Trash");
  await user.follow("Current");
  await page.getByRole("row", { name }).getByRole("button", { name: "Restore" }).click();
  await user.see("Restored");
  assert.ok(skep(["fs", "-ls", "/"]).includes(`/${name}2\n`));

  sql(`CREATE TABLE odd (s STRING COMMENT '${markup}', n INT) STORED AS ORC;
    INSERT INTO odd VALUES ('${markup}', 1), ('=1+1', -2), (' @x', 3), ('-5', 4), ('a",\\nb', 5), ('', 6), (NULL, 7)`);
  await user.open("Tables");
  await user.follow("odd");
  await user.region("Schema").getByText(markup).waitFor();
  await user.region("Sample rows").getByText(markup).waitFor();
  await assertInert();

  await user.open("SQL");
  await user.run("SELECT s AS `=s`, n AS `<img src=x>` FROM odd ORDER BY abs(n)");
  await user.cell(markup);
  assert.equal(
    await user.download("Download CSV"),
    `\uFEFF"'=s","<img src=x>"\r\n"${markup}",1\r\n"'=1+1",-2\r\n"' @x",3\r\n"-5",4\r\n"a"",\nb",5\r\n"",6\r\n,7\r\n`,
  );
  await user.click("Bars");
  await user.see("<img src=x>");
  await page.locator(".u-over").hover();
  await assertInert();
  await user.follow("Job");
  await user.see("<img src=x>");
  await assertInert();
});
