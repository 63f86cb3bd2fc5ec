// What the user has entered so far. It outlasts a look at another page, and a reload.

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { emptyForm, type Form, type FormField, nameFor } from "./campaignFile";

interface Entered {
  form: Form;
  /** The file as the user has edited it. While there is one, the form is set aside. */
  ownText: string | null;
}

const fresh = (): Entered => ({
  form: { ...emptyForm, time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone },
  ownText: null,
});

export const useEntered = create<Entered>()(
  persist(fresh, {
    name: `kleetune.form:${location.pathname}`,
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export function enter(field: FormField, value: string) {
  useEntered.setState(({ form }) => {
    // The name follows the bitcode's until the user gives another.
    const follows = field === "bitcode" && (form.name === "" || form.name === nameFor(form.bitcode));
    return { form: { ...form, [field]: value, ...(follows && { name: nameFor(value) }) } };
  });
}

export const setOwnText = (ownText: string | null) => useEntered.setState({ ownText });

export const clearForm = () => useEntered.setState(fresh());
