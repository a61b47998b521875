# Bash completion for cltool. It reads the words from `cltool ... --help`, so it cannot go stale.
# shellcheck shell=bash
_cltool() {
  local current=${COMP_WORDS[COMP_CWORD]} command=("${COMP_WORDS[0]}") help word words
  help=$("${command[@]}" --help 2>/dev/null)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _cltool_subcommands <<<"$help" | grep -qxF -- "$word" || continue
    command+=("$word")
    help=$("${command[@]}" --help 2>/dev/null)
  done
  if [[ $current == -* ]]; then
    words=$(grep -E '^  -' <<<"$help" | cut -d' ' -f3 | grep -oE -- '--[A-Za-z0-9_-]+')
  else
    words=$(_cltool_subcommands <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

_cltool_subcommands() {
  sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

complete -o default -F _cltool cltool
