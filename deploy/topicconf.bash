# shellcheck shell=bash
# Completion for topicconf and topicconfd. The programs themselves give the words.

_topicconf() {
  # Bash's own words are split at each = and :, so the line is split again.
  local line=${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line != *[[:space:]] ]] || words+=("")
  mapfile -t COMPREPLY < <("$1" --complete "${words[@]:1}" 2>/dev/null)

  local word=${words[-1]}
  local typed=${word%"${word##*[=:]}"}
  COMPREPLY=("${COMPREPLY[@]#"$typed"}")
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
}

complete -o default -F _topicconf topicconf topicconfd
