package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.target.ImageCursor;

/** Finds the values that Doris would change as it reads them, before any expression or check saw them. */
record Misreadings(Mapping mapping) {
    /** Throws if the value of this input column is one. */
    void reject(ImageCursor cursor, int input) {
        ColumnVector vector = cursor.vector(input);
        int row = cursor.row();
        if (!mapping.castsNonFinite()
                && Fit.isFloating(vector.type())
                && vector.hasValue(row)
                && !Double.isFinite(vector.getDouble(row))) {
            throw new CdcException(
                    ErrorCode.BAD_ROW,
                    "Column '%s' holds %s in %s, which Doris before 4.0 reads as NULL."
                            .formatted(inputAt(input).name(), vector.format(row), cursor.describe()),
                    "Correct the value at the source, then run RESYNC JOB.");
        }
        if (vector.hasValue(row) && vector.hasText(row) && hasBackslash(vector, row) && isReadAsNested(input)) {
            throw new CdcException(
                    ErrorCode.BAD_ROW,
                    ("Column '%s' in %s has a line break, tab, double quote or backslash inside an element, which Doris"
                                    + " does not read back reliably into an ARRAY, MAP or STRUCT.")
                            .formatted(inputAt(input).name(), cursor.describe()),
                    "Create the job again with that column as it is into a STRING or JSON column, on the direct or"
                            + " columns route, or correct the value at the source first.");
        }
    }

    private Column inputAt(int input) {
        return mapping.plan().input().columns().get(input);
    }

    private static boolean hasBackslash(ColumnVector vector, int row) {
        byte[] text = vector.textBytes();
        int end = vector.textOffset(row) + vector.textLength(row);
        for (int i = vector.textOffset(row); i < end; i++) {
            if (text[i] == '\\') {
                return true;
            }
        }
        return false;
    }

    /** Doris's parser for these types drops the backslash of an escape, keeps it or splits there, by its version. */
    private boolean isReadAsNested(int input) {
        Column column = inputAt(input);
        return column.type().kind() == DataType.Kind.ARRAY
                || mapping.outputs().stream()
                        .anyMatch(output ->
                                column.equals(output.input()) && output.column().isNested());
    }
}
