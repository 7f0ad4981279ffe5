# shellcheck shell=bash
# Bash completion for cebatch. Its tables follow these functions.

# _cebatch_offer WORDS: those that start with the word under the cursor.
_cebatch_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# Where nothing is offered, the shell offers file names.
_cebatch() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command='' word
	COMPREPLY=()
	# The shell makes three words of --option=value.
	if [[ $current == = ]]; then
		current=''
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ -n $command || " $(_cebatch_words commands) " != *" $word "* ]] || command=$word
	done

	if [[ $previous == --backend ]]; then
		_cebatch_offer "$(_cebatch_words backends)"
	elif [[ $previous == --set ]]; then
		_cebatch_offer "$(_cebatch_words keys)"
		compopt -o nospace 2>/dev/null
	elif [[ " $(_cebatch_words valued) $(_cebatch_words "$command valued") " == *" $previous "* ]]; then
		:
	elif [[ $current == -* ]]; then
		_cebatch_offer "$(_cebatch_words options) $(_cebatch_words "$command options")"
	elif [[ -z $command ]]; then
		_cebatch_offer "$(_cebatch_words commands)"
	elif [[ $previous == "$command" ]]; then
		_cebatch_offer "$(_cebatch_words "$command operands")"
	fi
	return 0
}

complete -o default -F _cebatch cebatch
