/** An answer that is half written. It is kept in the tab's storage, and so outlasts any view. */

export interface IAnswerDraft {
  form: 'edit' | 'note' | 'always';
  /** The edited code, or the note. */
  text: string;
  /** This text has gone to the server with an answer. */
  sent?: boolean;
}

const keyOf = (request: string): string => `jupyter-agent:answer:${request}`;

export function readDraft(request: string): IAnswerDraft | null {
  return JSON.parse(sessionStorage.getItem(keyOf(request)) ?? 'null') as IAnswerDraft | null;
}

export function keepDraft(request: string, draft: IAnswerDraft | null): void {
  sessionStorage.removeItem(keyOf(request));
  try {
    if (draft) {
      sessionStorage.setItem(keyOf(request), JSON.stringify(draft));
    }
  } catch {
    // The storage is full. The view still has the draft.
  }
}
