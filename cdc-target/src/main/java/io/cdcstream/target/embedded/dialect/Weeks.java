package io.cdcstream.target.embedded.dialect;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.WeekFields;

/** A week under one of the eight modes that Doris has from MySQL. */
record Weeks(int year, int number) {
    private static final int MONDAY_FIRST = 1;
    private static final int NO_WEEK_ZERO = 2;
    private static final int OTHER_FIRST_WEEK = 4;

    static Weeks of(LocalDate date, int mode) {
        boolean monday = (mode & MONDAY_FIRST) != 0;
        boolean fourDays = monday != ((mode & OTHER_FIRST_WEEK) != 0);
        WeekFields fields = WeekFields.of(monday ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, fourDays ? 4 : 7);
        return (mode & NO_WEEK_ZERO) != 0
                ? new Weeks(date.get(fields.weekBasedYear()), date.get(fields.weekOfWeekBasedYear()))
                : new Weeks(date.getYear(), date.get(fields.weekOfYear()));
    }

    static int yearAndWeek(LocalDate date, int mode) {
        Weeks week = of(date, mode | NO_WEEK_ZERO);
        return week.year * 100 + week.number;
    }
}
