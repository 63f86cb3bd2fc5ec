// The form's fields, in the order of the campaign file's tables.

import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { ChoiceField, Field, LinesField } from "../components/fields";
import { BudgetFields } from "../steer/BudgetFields";
import { ScheduleFields } from "../steer/ScheduleFields";
import type { Form, FormField } from "./campaignFile";
import { enter } from "./form";
import { PathField } from "./PathField";

const tuners: Record<Schemas["TunerKind"], string> = {
  frontier: "frontier: aims at rare branches",
  symtuner: "symtuner: as in its paper",
  paradyse: "paradyse: the weights of its fork of KLEE",
  random: "random",
  external: "external: a program of yours",
};

const spaces = {
  "": "The default for this tuner and target",
  frontier: "frontier: what matters in short trials",
  symtuner: "symtuner: from the SymTuner paper",
  symetra: "symetra: from the Symetra paper",
  file: "A space file",
};

const modes = { wait: "Wait for my review", continue: "Go on", autopilot: "Let the autopilot refine" };

interface Props {
  form: Form;
  fault: { field?: FormField; message: string } | undefined;
}

export function Settings({ form, fault }: Props) {
  const bind = <Name extends FormField>(name: Name) => ({
    name,
    value: form[name],
    fault: fault?.field === name ? fault.message : undefined,
    onChange: ({ target }: { target: { value: string } }) => enter(name, target.value),
  });
  return (
    <>
      <Section title="Target">
        <PathField
          {...bind("bitcode")}
          label="Bitcode"
          help="The program as LLVM bitcode, as `kleetune prepare` builds it"
          required
        />
        <PathField
          {...bind("binary")}
          label="Binary"
          help="The same program, built with `--coverage`"
          required
        />
        <div className="field-grid">
          <Field {...bind("name")} label="Name" required />
          <Field
            {...bind("repeats")}
            label="Repeats"
            type="number"
            min={1}
            placeholder="Run it once"
            help="Each has the next seed"
          />
          <LinesField {...bind("args")} label="Arguments" help="For every trial, one on each line" />
          <LinesField {...bind("env")} label="Environment" help="NAME=VALUE, one on each line" />
        </div>
        <PathField
          {...bind("files")}
          label="Files"
          help="Files and folders that the target finds in its working folder"
          folders
          several
        />
        <PathField {...bind("klee")} label="KLEE" placeholder="The one on the daemon's PATH" />
      </Section>
      <Section title="Coverage">
        <div className="field-grid">
          <LinesField
            {...bind("include")}
            label="Count only"
            placeholder="Every source file"
            help="Globs such as `src/**`, one on each line"
          />
          <LinesField {...bind("exclude")} label="Leave out" help="Such as `lib/**`, for bundled gnulib" />
        </div>
      </Section>
      <Section title="Tuner and space">
        <div className="field-grid">
          <ChoiceField {...bind("tuner")} label="Tuner" choices={tuners} />
          <Field {...bind("seed")} label="Random seed" type="number" min={0} placeholder="1" />
        </div>
        {form.tuner === "external" && (
          <PathField
            {...bind("command")}
            label="Tuner's command"
            help="The program and its arguments, one on each line"
            several
            required
          />
        )}
        <ChoiceField {...bind("space")} label="Space" choices={spaces} />
        {form.space === "file" && (
          <>
            <PathField
              {...bind("space_file")}
              label="Space file"
              help="TOML, or SymTuner's spaces.json"
              required
            />
            <ChoiceField
              {...bind("unknown_options")}
              label="Options that KLEE lacks"
              choices={{ "": "Refuse the file", drop: "Drop them" }}
            />
          </>
        )}
      </Section>
      <Section title="Budget">
        <BudgetFields bind={bind} />
      </Section>
      <Section title="Review">
        <div className="field-grid">
          <ChoiceField {...bind("mode")} label="After each iteration" choices={modes} />
          {form.mode === "wait" && (
            <Field {...bind("timeout")} label="Wait at most" placeholder="No limit" help="Such as 12h" />
          )}
          {form.mode === "wait" && form.timeout && (
            <ChoiceField
              {...bind("on_timeout")}
              label="And then"
              choices={{ continue: modes.continue, autopilot: modes.autopilot }}
            />
          )}
        </div>
      </Section>
      <Section title="Schedule">
        <ScheduleFields bind={bind} />
        {form.repeats && (
          <Field
            {...bind("every")}
            label="Start a repeat every"
            placeholder="All at once"
            help="A cron time, such as `0 2 * * 1` for Mondays"
          />
        )}
      </Section>
    </>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="form-section">
      <h3>{title}</h3>
      <div className="form-section-fields">{children}</div>
    </div>
  );
}
