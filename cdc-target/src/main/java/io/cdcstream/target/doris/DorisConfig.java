package io.cdcstream.target.doris;

import io.cdcstream.source.Secret;
import java.net.URI;
import java.util.List;

/**
 * How to reach a cluster.
 *
 * @param frontends their SQL ports, as {@code mysql://host:port}
 * @param http the frontends' HTTP ports, as {@code http(s)://host:port}
 * @param backends if any are given, loads go straight to them, and not to the address that a frontend names
 * @param rootCertificates PEM text; empty to trust what Java trusts
 * @param sqlTls whether the SQL port is used over TLS, with the certificate and its host name verified
 */
public record DorisConfig(
        List<URI> frontends,
        List<URI> http,
        List<URI> backends,
        String user,
        Secret password,
        String rootCertificates,
        boolean sqlTls) {}
