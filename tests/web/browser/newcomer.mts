import assert from "node:assert/strict";
import { visit } from "./harness.mts";

const cities = ["Lagos", "Osaka", "Lima", "Oslo", "Pune", "Perth"];
const orders = Array.from(
  { length: 600 },
  (_, id) => `${id},${cities[Math.floor(Math.sqrt(id % 36))]},${id % 10}.50\n`,
);
const content = `id,city,amount\n${orders.join("")}`;

await visit(async (user) => {
  const { page } = user;
  await user.region("Live datanodes").getByText("3 of 3").waitFor();
  assert.doesNotMatch(page.url(), /sign-in/);

  await user.open("Files");
  await user.click("New folder");
  await user.answer("Create", "inbox");
  await user.follow("inbox");
  await user.see("Nothing here");
  await user.upload("orders.csv", content);
  await user.look("files");
  await user.follow("orders.csv");
  await user.see("id,city,amount");
  await page.locator(".held").nth(2).waitFor();
  assert.equal(await user.download("Download"), content);
  await user.look("file");

  await user.click("Make a table");
  await user.answer("Make table");
  await user.region("Schema").getByText("amount").waitFor();
  await user.region("Rows").getByText("600").waitFor();
  await user.cell("Osaka");
  await user.click("Dismiss");
  await user.look("table");

  await user.click("Query");
  const editor = page.getByRole("textbox", { name: "HiveQL" });
  await editor.getByText("orders").waitFor();
  await user.write("SELECT * FROM ");
  await editor.pressSequentially("or");
  await page.getByRole("option", { name: "orders" }).click();
  assert.equal(await editor.innerText(), "SELECT * FROM orders");

  await user.run("SELECT 1;\nSELECT nothing FROM orders");
  await page
    .getByRole("alert")
    .getByText(/line 2/)
    .waitFor();
  await user.run(
    "SELECT city, count(*) AS orders, sum(amount) AS revenue\nFROM orders\nGROUP BY city\nORDER BY revenue DESC",
  );
  await user.see("6 rows");
  await user.cell("176");
  await user.look("rows");
  for (const kind of ["Lines", "Bars"]) {
    await user.click(kind);
    await page.getByRole("img", { name: "orders, revenue by city" }).waitFor();
    // The first series is drawn in honey.
    await page.waitForFunction(() => {
      const canvas = document.querySelector("canvas");
      const pixels = canvas?.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data;
      return pixels && new Uint32Array(pixels.buffer).includes(0xff17a4eb);
    });
    await user.look(kind.toLowerCase());
  }

  await user.follow("Job");
  await user.see("succeeded");
  await user
    .region("Stage 1")
    .getByText(/scan.*aggregate/)
    .waitFor();
  await user.region("Counters").waitFor();
  await user.look("job");

  await user.open("SQL");
  await user.click("History");
  await user.click("SELECT 1; SELECT nothing FROM orders");
  await editor.getByText("nothing").waitFor();

  await user.open("Files");
  await user.follow("Home");
  await user.upload("days.csv", "day\n01/02/2024\n03/04/2024\n");
  await user.follow("days.csv");
  await user.click("Make a table");
  await user.answer("Make table");
  await user.see("may start with the day or with the month");
  await user.answer("Make table", "DMY");
  await user.cell("2024-02-01");

  await user.open("Cluster");
  await page.getByRole("img", { name: "Read, Written by Time" }).waitFor();
  await user.look("cluster");
});
