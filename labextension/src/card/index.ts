import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import {
  EditorExtensionRegistry,
  IEditorExtensionRegistry,
  IEditorLanguageRegistry
} from '@jupyterlab/codemirror';
import { INotebookTracker } from '@jupyterlab/notebook';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';

import { IAgentConnection } from '../connection';
import { promptEditing } from './mounts/editor';
import { APPROVALS_TAG, approvalsElement } from './mounts/element';
import { cardRendererFactory } from './mounts/renderer';
import { reveal } from './mounts/reveal';
import type { ICardServices } from './views/services';

/** A runtime stays ready for many minutes, so one call in this time is plenty. */
const PREPARE_EVERY_MS = 30_000;

const cards: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-agent:cards',
  description: 'Shows the cards of %%agent, of %agent and of the widgets.',
  autoStart: true,
  requires: [IAgentConnection, IRenderMimeRegistry, IEditorLanguageRegistry, INotebookTracker],
  activate: (
    app,
    connection: IAgentConnection,
    rendermime: IRenderMimeRegistry,
    languages: IEditorLanguageRegistry,
    tracker: INotebookTracker
  ) => {
    const services: ICardServices = {
      connection,
      languages,
      reveal: (notebook, cell) => reveal(app, tracker, notebook, cell)
    };
    customElements.define(APPROVALS_TAG, approvalsElement(services));
    rendermime.addFactory(cardRendererFactory(services));
  }
};

const prompts: JupyterFrontEndPlugin<void> = {
  id: 'jupyter-agent:prompts',
  description: 'Edits a %%agent cell as prose, and starts the runtime while it is typed.',
  autoStart: true,
  requires: [IAgentConnection, IEditorExtensionRegistry, IEditorLanguageRegistry, INotebookTracker],
  activate: (
    _,
    connection: IAgentConnection,
    extensions: IEditorExtensionRegistry,
    languages: IEditorLanguageRegistry,
    tracker: INotebookTracker
  ) => {
    const prepared = new Map<string, number>();
    const prepare = (): void => {
      const notebook = tracker.currentWidget?.context.localPath;
      if (notebook && Date.now() - (prepared.get(notebook) ?? 0) > PREPARE_EVERY_MS) {
        prepared.set(notebook, Date.now());
        // If this fails, the prompt's card will say why.
        connection.request('POST', 'prompts/prepare', { notebook }).catch(() => undefined);
      }
    };
    const plain = languages.findByMIME('text/plain')?.support ?? [];
    extensions.addExtension({
      name: 'jupyter-agent:prompt',
      factory: ({ inline, model }) =>
        inline
          ? EditorExtensionRegistry.createImmutableExtension(
              promptEditing(model.sharedModel.getSource(), plain, () => {
                if (tracker.activeCell?.model === model) {
                  prepare();
                }
              })
            )
          : null
    });
  }
};

export const cardPlugins: JupyterFrontEndPlugin<unknown>[] = [cards, prompts];
