/** schema/inline.json describes each of these, and gives its default. */
export interface ISettings {
  markChanges: boolean;
  fixButton: boolean;
  followAgent: boolean;
  notifications: boolean;
  desktopNotifications: boolean;
}
