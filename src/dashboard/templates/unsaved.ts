import { useEffect, useState } from 'react';
import type { Draft } from './draft.js';

/** Unsaved edits by template. They outlive the editor, so that following a link loses nothing. */
const unsaved = new Map<number, Draft>();

addEventListener('beforeunload', (event) => unsaved.size > 0 && event.preventDefault());

export const forgetDraft = (id: number): void => void unsaved.delete(id);

export function useDraft(
  id: number,
  saved: Draft,
): { draft: Draft; dirty: boolean; change(parts: Partial<Draft>): void } {
  const [draft, setDraft] = useState(unsaved.get(id) ?? saved);
  const dirty = Object.entries(saved).some(([part, text]) => draft[part as keyof Draft] !== text);
  useEffect(() => {
    if (dirty) unsaved.set(id, draft);
    else forgetDraft(id);
  }, [id, draft, dirty]);
  return { draft, dirty, change: (parts) => setDraft((before) => ({ ...before, ...parts })) };
}
