import { ILabShell, ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { INotebookTracker } from '@jupyterlab/notebook';
import { ISettingRegistry } from '@jupyterlab/settingregistry';

import { ICardServices } from '../card/views/services';
import { addCommands } from './commands';
import { createHost } from './host';
import { Store } from './state/store';
import type { ISettings } from './views/host';
import { PanelWidget } from './widget';

const ID = 'jupyter-agent:panel';

function watchSettings(registry: ISettingRegistry): Store<ISettings> {
  // Until the user's wishes are known, nothing goes along unasked.
  const store = new Store<ISettings>({
    sendWith: 'Enter',
    attachActiveCell: false,
    attachSelection: false
  });
  void registry.load(ID).then(settings => {
    const read = (): void => store.set(settings.composite);
    settings.changed.connect(read);
    read();
  });
  return store;
}

export const panelPlugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: "Shows the active notebook's conversation with the agent in the right sidebar.",
  autoStart: true,
  requires: [ICardServices, INotebookTracker, ISettingRegistry],
  optional: [ICommandPalette, ILayoutRestorer, ILabShell],
  activate: (
    app,
    services: ICardServices,
    tracker: INotebookTracker,
    registry: ISettingRegistry,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null,
    labShell: ILabShell | null
  ) => {
    const settings = watchSettings(registry);
    const { connection } = services;
    const panel = new PanelWidget(services, () => createHost(app, connection, tracker, settings));
    app.shell.add(panel, 'right', { rank: 50, type: 'Agent' });
    restorer?.add(panel, panel.id);
    addCommands(app, panel, palette, labShell !== null);
  }
};
