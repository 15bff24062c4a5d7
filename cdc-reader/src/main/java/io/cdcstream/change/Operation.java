package io.cdcstream.change;

/** What happened to a row. */
public enum Operation {
    /** The row was copied by the snapshot. */
    READ("r"),
    INSERT("c"),
    UPDATE("u"),
    DELETE("d");

    private final String letter;

    Operation(String letter) {
        this.letter = letter;
    }

    public String letter() {
        return letter;
    }

    public boolean hasOldImage() {
        return this == UPDATE || this == DELETE;
    }

    public boolean hasNewImage() {
        return this != DELETE;
    }
}
