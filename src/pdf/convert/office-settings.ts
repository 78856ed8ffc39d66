const scripting = 'Office.Common/Security/Scripting';

const settings: [path: string, name: string, value: string | number | boolean][] = [
  [scripting, 'DisableMacrosExecution', true],
  [scripting, 'MacroSecurityLevel', 3],
  [scripting, 'DisableActiveContent', true],
  [scripting, 'BlockUntrustedRefererLinks', true],
  // "Never update links" is 2 in Writer and 1 in Calc.
  ['Office.Writer/Content/Update', 'Link', 2],
  ['Office.Calc/Content/Update', 'Link', 1],
];

/** The `registrymodifications.xcu` of a profile that runs no macro and follows no link. */
export function officeSettings(): string {
  const items = settings.map(
    ([path, name, value]) =>
      `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${items.join('\n')}</oor:items>`;
}
