#!/bin/bash
# Ten times the JDL, rules, array or queue may take at most ten times the time and the memory.
# Each step from the usual size is measured, since the cost of starting hides much of the first.
# shellcheck source=bench/lib.bash
. "$(dirname "$0")/lib.bash"

# Each grow_ function makes its input of size $1 in the working directory, and sets `command`.
dry_run=("$CEBATCH" submit --dry-run --site site.conf job.jdl)

extend_job() {
    sed -i '$d' job.jdl
    cat >>job.jdl
    echo ']' >>job.jdl
    command=("${dry_run[@]}")
}

grow_jdl() {
    sed -i '/Sandbox\|Environment/d' job.jdl
    extend_job <<JDL
$(seq -f 'Value%g = "a value of the job";' "$1")
Environment = {$(seq "$1" | sed 's/.*/strcat("V&=", Value&),/')};
InputSandbox = {$(seq -f '"https://storage.example/in/%g",' "$1")};
OutputSandbox = {$(seq -f '"out.%g",' "$1") "std.*"};
JDL
}

grow_rules() {
    seq "$1" | awk '{ printf "[rule r%d]\nwhen = vo == \"vo%d\" || cores > %d\nqueue = q%d\nmax_cores = 64\n",
        $1, $1, $1 % 8, $1 }' >>site.conf
    command=("${dry_run[@]}")
}

grow_array() {
    sed -i '/InputSandbox/d' job.jdl
    seq -f 'in.sample%g' "$1" | xargs touch
    extend_job <<<"JobType = \"Parametric\"; InputSandbox = \"in._PARAM_\"; Parameters = {$(seq -f '"sample%g",' "$1")};"
}

# Stand-ins for qsub and qstat, so that what is timed is cebatch and not the scheduler.
grow_queue() {
    mkdir bin
    printf '#!/bin/sh\necho >>count\nwc -l <count\n' >bin/qsub
    printf '#!/bin/sh\nexec cat listing.xml\n' >bin/qstat
    chmod +x bin/*
    printf '[site]\nstate_dir = %s\n[sge]\nbin_dir = %s\n' "$PWD/state" "$PWD/bin" >site.conf
    echo "Type = \"Collection\"; Nodes = {$(seq -f '[Executable = "/bin/true"; JobName = "j%g"],' "$1")};" >job.jdl
    "$CEBATCH" submit --site site.conf job.jdl >/dev/null
    {
        echo '<job_info><job_info>'
        seq -f '<job_list state="pending"><JB_job_number>%g</JB_job_number><state>qw</state></job_list>' "$1"
        echo '</job_info></job_info>'
    } >listing.xml
    command=("$CEBATCH" status --json --site site.conf)
    [[ $("${command[@]}" | grep -c '"pending"') == "$1" ]]
}

# scale KIND WHAT SIZE...
scale() {
    local size ms mb last_size='' last_ms last_mb
    for size in "${@:3}"; do
        mkdir "$SCRATCH/$1.$size"
        cd "$SCRATCH/$1.$size"
        cp "$ROOT"/bench/data/{site.conf,job.jdl} .
        "grow_$1" "$size"
        ms=$(median_ms 30 "${command[*]@Q}")
        mb=$(peak_mb "${command[@]}")
        if [[ -n $last_size ]]; then
            judge "$last_size to $size $2, time" "$(calculate "$ms / $last_ms")" '<=' 10 times \
                "$(calculate "$last_ms") ms and $(calculate "$ms") ms"
            judge "$last_size to $size $2, memory" "$(calculate "$mb / $last_mb")" '<=' 10 times \
                "$last_mb MB and $mb MB"
        fi
        last_size=$size last_ms=$ms last_mb=$mb
    done
}

scale jdl 'entries in each JDL list' 10 100 1000
scale rules 'site rules' 10 100 1000
scale array 'array tasks with inputs' 100 1000 10000
scale queue 'jobs in status' 20 200 2000
