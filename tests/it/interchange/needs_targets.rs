//! An import that goes on with real KLEE, on sed.

use std::path::PathBuf;

use super::project;

#[test]
#[ignore = "needs KLEE and $KLEETUNE_TARGETS"]
fn a_table_without_branch_sets_goes_on_with_real_klee() {
    let sed = PathBuf::from(std::env::var_os("KLEETUNE_TARGETS").unwrap()).join("sed-4.9");
    let (bitcode, binary) = (
        sed.join("obj-llvm/sed/sed.bc"),
        sed.join("obj-gcov/sed/sed"),
    );
    let project = project();
    project.write("c.csv", "search,batch-time,max-forks,no-such-option,sym-arg,sym-files,Coverage\ndfs,4s,20,1,[2],1 4,9\n");
    project.write(
        "c.toml",
        &format!(
            "name = \"c\"\ntarget = {{ bitcode = {bitcode:?}, binary = {binary:?} }}\n\
             budget = {{ trial_time = \"3s\", trials_per_iteration = 2, iterations = 1 }}\n"
        ),
    );
    project.json("import c --trials c.csv");

    project.says(
        "run c.toml --listen 127.0.0.1:0",
        0,
        "leaves them out: no-such-option",
    );

    let iteration = &project.json("status c")["iterations"][1];
    assert_eq!(
        (&iteration["trials"], &iteration["n_failed"]),
        (&2.into(), &0.into())
    );
}
