// The spec being edited, kept in this tab so that a reload or a sign-in does not lose it.

// Browsers allow about five million characters, and a daemon takes two by default.
const MOST_CHARACTERS = 4e6;

export const drafts = {
  /** Null unless the draft was made at this address. */
  load: (address) =>
    sessionStorage.getItem("draft-address") === address ? sessionStorage.getItem("draft") : null,

  save(address, text) {
    if (text.length > MOST_CHARACTERS) return;
    sessionStorage.setItem("draft-address", address);
    sessionStorage.setItem("draft", text);
  },

  clear() {
    sessionStorage.removeItem("draft-address");
    sessionStorage.removeItem("draft");
  },
};
