<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- A package of the core may import only packages that stand before it here, or that are not listed and so import none. -->
<import-control pkg="io.pinotsorted.core" strategyOnMismatch="allowed">
  <disallow pkg="io.pinotsorted"/>
  <subpackage name="offset">
    <allow pkg="io.pinotsorted.core.offset"/>
  </subpackage>
  <subpackage name="config">
    <allow pkg="io\.pinotsorted\.core\.(config|error)" regex="true"/>
  </subpackage>
  <subpackage name="flow">
    <allow pkg="io\.pinotsorted\.core\.(flow|config|error)" regex="true"/>
  </subpackage>
  <subpackage name="vector">
    <allow pkg="io\.pinotsorted\.core\.(vector|order)" regex="true"/>
  </subpackage>
  <subpackage name="memory">
    <allow pkg="io\.pinotsorted\.core\.(memory|config|error|metrics|parallel|vector)" regex="true"/>
  </subpackage>
  <subpackage name="stream">
    <allow pkg="io\.pinotsorted\.core\.(stream|config|error|memory|order|vector)" regex="true"/>
  </subpackage>
  <subpackage name="expression">
    <allow pkg="io\.pinotsorted\.core\.(expression|order|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="hash">
    <allow pkg="io\.pinotsorted\.core\.(hash|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="codec">
    <allow pkg="io\.pinotsorted\.core\.(codec|error|hash|order|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="spill">
    <allow pkg="io\.pinotsorted\.core\.(spill|codec|memory|stream)" regex="true"/>
  </subpackage>
  <subpackage name="merge">
    <allow pkg="io\.pinotsorted\.core\.(merge|memory|order|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="sort">
    <allow pkg="io\.pinotsorted\.core\.(sort|memory|merge|order|spill|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="range">
    <allow pkg="io\.pinotsorted\.core\.(range|memory|order|parallel|sort|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="exchange">
    <allow pkg="io\.pinotsorted\.core\.(exchange|error|memory|merge|order|range|spill|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="group">
    <allow pkg="io\.pinotsorted\.core\.(group|config|error|exchange|expression|hash|memory|merge|order|range|sort|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="window">
    <allow pkg="io\.pinotsorted\.core\.(window|error|expression|group|hash|memory|order|range|sort|spill|stream|vector)" regex="true"/>
  </subpackage>
  <subpackage name="protocol">
    <allow pkg="io\.pinotsorted\.core\.(protocol|codec|error|group|metrics|order|stream)" regex="true"/>
  </subpackage>
</import-control>
