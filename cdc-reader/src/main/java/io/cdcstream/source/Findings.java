package io.cdcstream.source;

import io.cdcstream.error.Problem;
import java.util.List;

/**
 * What checking a source found.
 *
 * @param problems each rules the read out
 * @param warnings each is a way in which the target may come to differ unnoticed
 * @param grants the statements that give an account the least that this read needs
 * @param steps what the read would do on the source, a sentence each, for EXPLAIN
 */
public record Findings(List<Problem> problems, List<Problem> warnings, List<String> grants, List<String> steps) {}
