# Types the argument and a tab into an interactive zsh that has pvanalyze's completions, and prints the screen.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; source <(pvanalyze completions zsh); echo rea""dy'
zpty -r shell screen '*ready*'
zpty -w shell $1$'\t\C-Aecho \C-E; exit'
zpty -r shell
