/** What a notebook keeps of a card. Anyone may have written it, so only plain text is taken. */

export const MIME_TYPE = 'application/vnd.jupyter-agent+json';

export interface ISaved {
  card: string;
  hash: string;
  answer: string | null;
  recording: boolean;
}

function fields(value: unknown): ISaved {
  const { card, hash, answer, recording } = Object(value) as Record<string, unknown>;
  return {
    card: typeof card === 'string' ? card : '',
    hash: typeof hash === 'string' ? hash : '',
    answer: typeof answer === 'string' ? answer : null,
    recording: recording === true
  };
}

/** The output lacks the answer if the kernel was not sent the cell's metadata, which has it. */
export function readSaved(output: unknown, metadata: unknown): ISaved {
  const [shown, kept] = [fields(output), fields(metadata)];
  return shown.answer === null && kept.hash === shown.hash ? { ...kept, card: shown.card } : shown;
}
