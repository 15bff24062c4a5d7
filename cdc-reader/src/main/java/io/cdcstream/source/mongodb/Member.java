package io.cdcstream.source.mongodb;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Instant;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/** What the member that we read from says of itself. */
record Member(BsonDocument hello) {
    private static final int WIRE_VERSION_OF_6_0 = 17;

    static Member ask(Server server) {
        return new Member(server.run(Server.ADMIN, new BsonDocument("hello", new BsonInt32(1))));
    }

    /** Empty if it is no member of one. */
    String replicaSet() {
        return hello.getString("setName", new BsonString("")).getValue();
    }

    boolean isRouter() {
        return new BsonString("isdbgrid").equals(hello.get("msg"));
    }

    boolean isSupported() {
        return hello.getNumber("maxWireVersion").intValue() >= WIRE_VERSION_OF_6_0;
    }

    boolean isPrimary() {
        return BsonBoolean.TRUE.equals(hello.get("isWritablePrimary"));
    }

    boolean hasOplog() {
        return hello.containsKey("lastWrite");
    }

    /** After its newest write, which a majority may not have yet. */
    StreamPoint end() {
        return after("opTime");
    }

    StreamPoint majorityEnd() {
        return after("majorityOpTime");
    }

    Instant clock() {
        return Instant.ofEpochMilli(hello.getDateTime("localTime").getValue());
    }

    private StreamPoint after(String write) {
        if (!hasOplog()) {
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "The MongoDB server is not serving as a member of a replica set.",
                    "Check the uri, and rs.status() there.");
        }
        return StreamPoint.after(hello.getDocument("lastWrite")
                .getDocument(write)
                .getTimestamp("ts")
                .getValue());
    }
}
