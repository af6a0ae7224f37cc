# shellcheck shell=bash
# Bash completion for warpsim: commands, options, presets and parameters. Anything else is a file's name.
_warpsim() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}")
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
}
complete -o default -F _warpsim warpsim
