import { existsSync, readFileSync } from 'node:fs';
import { aptInstall, hasApt, isInstalled } from './apt.mjs';
import { run, say } from './run.mjs';

const FONTS = ['fontconfig', 'fonts-liberation', 'fonts-noto-core', 'fonts-noto-cjk', 'fonts-noto-color-emoji'];

/** Ubuntu has apt too, but its only Chromium is a snap. */
const isDebian = () =>
  existsSync('/etc/os-release') && /^ID="?(debian|raspbian)/m.test(readFileSync('/etc/os-release', 'utf8'));

/** Returns whether all is there. The server starts either way. */
export async function installBrowser() {
  const { findBrowser } = await import('../../dist/pdf/render/find-browser.js');
  const missing = !process.env.PAPERHOOK_BROWSER && !findBrowser();
  const fromDebian = missing && isDebian();
  const packages = hasApt()
    ? [...(fromDebian ? ['chromium-headless-shell'] : []), ...FONTS.filter((name) => !isInstalled(name))]
    : [];
  const installed = aptInstall(packages, fromDebian ? 'the browser and fonts' : 'fonts');
  if (!missing || fromDebian) return installed;

  say("downloading Playwright's Chromium");
  const words = ['install', ...(hasApt() && installed ? ['--with-deps'] : []), 'chromium-headless-shell'];
  if (run(process.execPath, ['node_modules/playwright-core/cli.js', ...words])) return installed;
  say(
    'could not download a browser. This would:\n\n  npx playwright-core install --with-deps chromium-headless-shell\n',
  );
  return false;
}
