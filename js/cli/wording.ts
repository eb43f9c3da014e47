// The library's messages name its options. Here they must name flags.

const FLAGS: [RegExp, string][] = [
  [/(?:the option )?features: \{ "?(.*?)"?: "(\w+)" \}/g, "--features $1=$2"],
  [/read with their spec/g, "read with --spec-from DATASET"],
  [/overwrite: true/g, "--force"],
  [/`?onDamage`?: "skip"`?/g, "--skip-damage"],
  [/skip the damage/g, "--skip-damage"],
  [/`(records|compression|select)`/g, "--$1"],
  [/ Give `spec` for their structure\./g, ""],
  [/^index: /g, "--at: "],
];

export function inCommandTerms(message: string): string {
  return FLAGS.reduce((text, [option, flag]) => text.replace(option, flag), message);
}
