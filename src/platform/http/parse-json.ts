import { ApiError } from '../api-error.js';
import { nestsDeeperThan } from '../json-text.js';

/** Parses JSON that a caller sent: a body, or a part of a form. */
export function parseJson(field: string, text: string, maxDepth: number): unknown {
  if (nestsDeeperThan(text, maxDepth)) {
    throw new ApiError(422, 'too_deep', `${field}: the JSON is nested deeper than the limit of ${maxDepth} levels.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError(400, 'invalid_json', `${field}: not valid JSON. ${(error as Error).message}`);
  }
}
