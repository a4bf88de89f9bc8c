import { Notification } from '@jupyterlab/apputils';
import type { Cell } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

import type { Attachment } from '../../card/protocol';
import type { IAsker, IDraft } from '../views/Ask';

export type Send = (notebook: string, text: string, attachments: Attachment[]) => Promise<unknown>;

function selectedText({ editor }: Cell): string {
  if (!editor?.hasFocus()) {
    return '';
  }
  const { start, end } = editor.getSelection();
  const [from, to] = [editor.getOffsetAt(start), editor.getOffsetAt(end)];
  return editor.model.sharedModel.getSource().substring(from, to);
}

/** Messages about one cell. They show in the panel as the user's own. */
export class Asker implements IAsker {
  readonly changed = new Signal<this, void>(this);
  /** The open prompt for an edit. */
  prompt: (IDraft & { cell: string; wasTyping: boolean }) | null = null;

  constructor(
    private readonly panel: NotebookPanel,
    private readonly send: Send
  ) {}

  fix(cell: string): void {
    void this.ask(cell, 'Fix the error in this cell.');
  }

  explain(cell: string): void {
    void this.ask(cell, 'Explain this cell, without changing anything.');
  }

  startPrompt(cell: Cell): void {
    const { id } = cell.model;
    if (this.prompt?.cell !== id) {
      const wasTyping = this.panel.content.mode === 'edit';
      this.prompt = { cell: id, text: '', selection: selectedText(cell), wasTyping };
      this.changed.emit();
    }
  }

  finishPrompt(text?: string): void {
    const { prompt, panel } = this;
    if (prompt && text) {
      const { cell, selection } = prompt;
      const more: Attachment[] = selection
        ? [{ kind: 'selection', id: cell, text: selection }]
        : [];
      void this.ask(cell, `Edit this cell: ${text}`, more).then(sent => {
        // What was typed is not lost.
        this.prompt ??= sent ? null : prompt;
        this.changed.emit();
      });
    } else if (prompt?.wasTyping) {
      // After sending, command mode is where the keys that answer the proposal work.
      panel.content.activeCell?.editor?.focus();
    }
    this.prompt = null;
    this.changed.emit();
  }

  private async ask(id: string, text: string, more: Attachment[] = []): Promise<boolean> {
    const attachments: Attachment[] = [{ kind: 'cell', id, active: true }, ...more];
    try {
      await this.send(this.panel.context.localPath, text, attachments);
      return true;
    } catch (error) {
      Notification.error(`Not sent: ${(error as Error).message}`, { autoClose: false });
      return false;
    }
  }
}
