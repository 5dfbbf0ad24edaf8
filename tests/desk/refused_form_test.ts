import assert from "node:assert/strict";
import { browserTest } from "../support/browser.ts";
import { startInstance } from "../support/instance.ts";
import { signedInPage } from "../support/pages.ts";

browserTest("with script, the desk loses nothing that was entered", async (browser) => {
  await using app = await startInstance();
  const rep = await app.signIn("rep2");
  const [, id] = [await rep.openCase("alder"), await rep.openCase("birch")];
  const page = await signedInPage(browser, app, "rep2");
  await page.goto(`/cases/${id}?form=tenant_settings&setting=alert_rules`);
  await page.getByText("Live", { exact: true }).waitFor();

  await page.getByLabel("Reason").fill("They asked");
  await page.getByRole("button", { name: "Preview" }).click();
  await page.getByText("The settings already have those values").waitFor();
  assert.equal(await page.locator("#form :checked").count(), 2);

  // On a Mac these keys move the caret, so they leave no case in which something is being written.
  await page.getByLabel("Message").fill("Half a thought");
  const handled = await page.getByLabel("Message").evaluate((box) =>
    !box.dispatchEvent(
      new KeyboardEvent("keydown", { key: "ArrowDown", altKey: true, bubbles: true, cancelable: true }),
    )
  );
  assert.equal(handled, false);
  await page.close();
});
