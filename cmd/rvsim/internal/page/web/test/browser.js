import { chromium } from "playwright-core";

/** Starts the browser that the Go side names. It has no business with the network but for the page. */
export const launch = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-background-networking"] });
