<?xml version="1.0" encoding="UTF-8"?>
<!--
  The Fast DDS profile of a camera's process. The default shared-memory segment is smaller than one
  frame, which then takes about ten times as long to arrive. Each process allocates its own segment,
  so only cameras use this. Shared memory never leaves the computer.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>frames</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="camera" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
