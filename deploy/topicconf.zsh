#compdef topicconf topicconfd
# The programs themselves give the words.

local -a found
found=(${(f)"$(${(Q)words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
if (($#found)); then
  compadd -Q -S '' -- ${(M)found:#*=}
  compadd -Q -- ${found:#*=}
else
  _files
fi
