import { type Profile, standardProfile } from '../webhooks/index.js';
import { pdfbaseProfile } from './pdfbase.js';
import { pdfloftProfile } from './pdfloft.js';
import { pdfstorkProfile } from './pdfstork.js';
import { uvpdfProfile } from './uvpdf.js';

export const compatibleProfiles: Profile[] = [pdfloftProfile, uvpdfProfile, pdfbaseProfile, pdfstorkProfile];

export const profilesByName: ReadonlyMap<string, Profile> = new Map(
  [standardProfile, ...compatibleProfiles].map((profile) => [profile.name, profile]),
);

/** Further paths that create an endpoint, each with the profile that is its default. */
export const createRoutes: Record<string, string> = { '/v1/webhook_endpoints': 'pdfbase' };
