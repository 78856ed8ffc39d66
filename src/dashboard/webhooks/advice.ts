const BY_STATUS: [RegExp, string][] = [
  [/^3/, 'Redirects are not followed. Give the endpoint the final address.'],
  [/^40[013]$/, "Check that the receiver has this endpoint's secret, and verifies the raw body before parsing it."],
  [/^40[45]$/, 'Check the path in the address, and that the receiver takes POST there.'],
  [/^410$/, 'The receiver says that this address is gone for good.'],
  [/^413$/, "Raise the receiver's limit on the size of a body."],
  [/^429$/, "The receiver asks for fewer requests. Set a rate in the endpoint's advanced settings."],
  [/^50[234]$/, 'The receiver is down or overloaded, or a proxy cannot reach it.'],
  [/^5/, 'The receiver broke while handling it. Its answer or its own log should say why.'],
];

/** What to try after this answer. */
export const adviceFor = (status: number | null): string | undefined =>
  BY_STATUS.find(([pattern]) => pattern.test(String(status)))?.[1];
