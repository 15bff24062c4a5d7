<#-- THIRD-PARTY.txt, for the package and for the Doris plugin's jar. -->
Third-party software in cdc-stream

cdc-stream is under the Apache License 2.0, whose text is in LICENSE. It comes with the libraries below. The folder
licenses has their own licence texts and notices, and those of code that they contain.

MySQL Connector/J is under the GNU General Public License 2.0, with Oracle's Universal FOSS Exception. The exception lets
it be distributed with software under an open-source licence, as cdc-stream is, whose source is available too. Read
licenses/mysql-connector-j/LICENSE before you pass it on together with software that is not. Its code is unchanged.
That file has Oracle's offer of the source, which is also at https://github.com/mysql/mysql-connector-j under the tag of
its version.
<#list licenseMap as licence>
<#if licence.getValue()?has_content>

${licence.getKey()}
<#list licence.getValue() as library>
    ${library.groupId}:${library.artifactId}:${library.version}
</#list>
</#if>
</#list>
