package io.cdcstream.regression.faults;

/** What the run does to its jobs. */
enum Mishap {
    KILL("kill -9 of the server", 3),
    CUT("connection cut", 6),
    SILENCE("connection silent", 2),
    SOURCE_RESTART("source restarted", 1),
    PAUSE("paused and resumed", 3),
    DISK_FULL("disk full", 3),
    LOST_REPLY("reply of Doris lost", 2);

    private final String description;
    private final int weight;

    Mishap(String description, int weight) {
        this.description = description;
        this.weight = weight;
    }

    int weight() {
        return weight;
    }

    @Override
    public String toString() {
        return description;
    }
}
