package io.cdcstream.server.session;

/**
 * Who is at the other end of a session.
 *
 * @param id unique in this process; what KILL takes
 * @param disconnect drops the connection, from any thread
 */
public record Client(long id, String address, CharacterSet characterSet, Runnable disconnect) {}
