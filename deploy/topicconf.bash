# shellcheck shell=bash
# Completion for topicconf and topicconfd. The words come from their own --help, so they cannot fall behind.

_topicconf() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=("$1") words
  if [[ $1 != *topicconfd ]]; then
    if ((COMP_CWORD == 1)); then
      words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
      mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
      return
    fi
    command+=("${COMP_WORDS[1]}")
  fi

  local help
  help=$("${command[@]}" --help 2>/dev/null)
  if [[ $word == -* ]]; then
    words=$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    # A flag with choices shows them as a|b. Anything else falls back on file names.
    words=$(sed -n "s/^  $previous \([a-z0-9]*|[a-z0-9|]*\).*/\1/p" <<<"$help" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$word")
}

complete -o default -F _topicconf topicconf topicconfd
