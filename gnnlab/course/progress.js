// A student's answers, by their text, and where they last were. It never leaves their browser.
const progress = {
  load() {
    try {
      return { answers: {}, ...JSON.parse(localStorage.getItem("gnnlab-course")) };
    } catch {
      return { answers: {} }; // storage may be switched off, as in some frames
    }
  },
  save({ answers, ...rest }) {
    const stored = this.load();
    try {
      localStorage.setItem("gnnlab-course", JSON.stringify({ ...stored, ...rest, answers: { ...stored.answers, ...answers } }));
    } catch {}
  },
};
